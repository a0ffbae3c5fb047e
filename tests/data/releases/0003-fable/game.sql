BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0003');
CREATE TABLE captures (
	page_id INTEGER NOT NULL, 
	at INTEGER NOT NULL, 
	dated BOOLEAN NOT NULL, 
	source VARCHAR NOT NULL, copy_id INTEGER DEFAULT '0' NOT NULL, 
	PRIMARY KEY (page_id, at, dated, source), 
	FOREIGN KEY(page_id) REFERENCES pages (id)
)
 WITHOUT ROWID

;
INSERT INTO "captures" VALUES(1,1736425380,1,'015bd127de05c91f',1);
INSERT INTO "captures" VALUES(2,1736686140,1,'69ce694540df2052',2);
INSERT INTO "captures" VALUES(3,1736686140,1,'278d35437c0ae729',3);
CREATE TABLE copies (
	id INTEGER NOT NULL, 
	batch INTEGER, 
	name VARCHAR NOT NULL, 
	brought_at INTEGER, 
	file_at INTEGER, 
	clock INTEGER, 
	taken_back BOOLEAN DEFAULT '0' NOT NULL, 
	html BLOB, 
	PRIMARY KEY (id)
);
INSERT INTO "copies" VALUES(1,1,'71-1.html',1736425380,1798690020,1736425380,0,X'789CDD554B6FDB300CBEEF57703E0C1BB0C48FB4CBD0C91EBAAE680F2B3A14B9EC14D0361D0B91A54CA29BF6DF4FCAA349571468870E03E6832CF1A58FFC4848BCFE7A7932F9F1FD145AEE5421C20AB2CEA3EBB2578A58EA6910455E435817A22346A85AB48E388F7A6E061FBDAE4447D05A6AF2A8655EB8A3386E8CED3B37A41BEC168A86C6CE626FC8921515DF704E4EC4EB835052CFC192CAA30AB5D1B242156D82B9D62CD96FB11E2EDAC5E7713A589FE205CE28F5F1E235AAD2D4B785F0577680154BA3F3489999D42BAFDAE4AB43300F2685A8E5F52AC785711C22394676532CCD3545C515B95EB18314D8C0084C0323117B8F421875E7E5A2E295070E9542E7D6A2326433C3EA16C2A9329A516AB2D19DCF344D928039DCBEE71732F052B740BD15D7C81E4896648783241D24E3F7704FCDB2F3EA647C94A4707C21E2A02BEE7E2BA8BFDD517BD6A4F2A0056EC5BD23ABD107DA94BAA3AE24BB2A583AB879E359FBE4F2E491EFC378DC940D1E44C55927627C705FE0E37EA6A11EA439BA5FFC6947CE7902B6A52995A9E63F7BC3B41F6DE3EB7BC4B1B114EC8A2BD3EB1AD223F8429EDAD7222E7DEA3BF76D1D1E54031B263BDDA1D937DBAC4AFE19B7D9CB729BFD156EB367707BACF54B919B3D9DDC496F35A4A2B4C5A425B864CF179C7B43789B4127956489EFA0F3A3EAA0B1A683935118D4930340DF10C88CD5DC81AFBC972E7518DF73B47AF8AF9B63F48CE698981A6F1FED8BD17F34F3A3A7B7C5A967D793B999FB17A533366A07B1246596D3004149B7F3DAAA1B6342D0351DC74A41D839404B70763181C1E11042DB062968B304E91EE131DBE371B885B37EC7E2D553FC0B26A08CF0');
INSERT INTO "copies" VALUES(2,2,'71-1.html',1736686140,1798690021,1736686140,0,X'789CDD564D4FDB4010BDF7570C3E542035F1479206A8E38A5204071008E5D29335B637F12AEB5D77774DE0DF7736DFB48A0A512A2A7270BC3BF36676DE9B1D393EF87E7B3EFC717701A5AD4412BB27F062E03D648D10CC7299BA2D8F2C0C8B24AE9845C84BD486D981D7D851EB986C191A06A566A381575A5B9B53DF1F29DD54A6CD1EB1AA056B2B3DF6C9D1722B58728D1366627FBE88059713D04C0CBC1CA5923C47E12D8299524D2DBD62D1AECBFA6B3F6CCD577E8D6316523C7F7EAA4C154F494C292BC0DC7225079E50632E67A8420D660BE7EE5C92B8E00FB31A290A97E8FC53AB6AB25369028D218BAA9B3AB79A0ABFA35410821A4114FB483108BD114219EB0E632C5A9362A61E9897DC33D3086B086515F41CF46401536285325EF2816A5F67343673848C317F02B7CA95B4C825D3DE0A938641E0CA76D937708E04DA3535CAE57681960E120551AF1584ADA0FF099E992DAFC81CF44F8310CE6E62DFD992D5DFAAC28D1C0509CF85D924A9314C4BA4400BB52A56654CCF380F5B8F1F49F82F66106CF97DEE1F7732ECE45E7259CD78FD2D9F93F479A58E0F26ADF79CFCB462C690004B6A32A1F2C9CF4659B6196D81A536335669E6FC927BD5C802C253F8C6A80D0E623FA3D2D7F0250F7FB08123CB74BA3ECDA6DBE229F86EDA46FBD536FA27DA46AFD0F64CCA7D891BBD5CDC61A3258471A69361C9E0D6925E70458E701841C505B71C8FA0A2AB6A60A45505E71D7751CFBB80D410682DE61303C43CED4EA5BBBE57A865FBAD9BA3B34B739C6C6D8ECE3BBAF89D97F7C605494C8A2E2EFF5B6BDADD41D330D8A669D47D479A767718E6D1FF34CC7BFBD5B6F79E8679EF95C33C7AC530EFCE8679EF2FC39CE2D1671A439D9770AD087718C294A1B0E5D17E27BDAFC49A878C09354D5D9D829B356A691E29E582CE453F1302DC9B01D40C2E6F86D0EAB5C191E07641AA2970B3A55BBA27EB6E692F8F33FF4AF6671FFABF00A73DFE2C');
INSERT INTO "copies" VALUES(3,2,'71-2.html',1736686140,1798690021,1736686140,0,X'789CC5965B6FDA301480DFF72BCE32A95AA54220B45CDA90A9F74E6AB5AA42ABF6844E12432C1C3BB31D28FF7EC7DCD954695454E521D83E3EF72F76C2CF573F2E7BBF1EAF21B3B98842F7049E76BD715C0AC12C977DB7E49184611A8539B3084986DA30DBF54A3BA8B44916A361906936E87A99B58539F5FD81D2656EAAEC05F342B0AAD2439F365A6E058BEE71C44CE8CF27A1E072049A89AE97A054922728BC853193A989A521A6D5222BBEB5EA95F9CC2F70C802B2E7CFA38A553A8D4272990326962BD9F5841A7239D34A55773671DBDD96284CF978962359E112DDFEBE5505C9293581C69044156591584D893F922B08400D20087D241BA4BD614219EB823116ADE963ACC6CC8B9E98298535D004ABA0E3543B0B3525565AC68B3E51EE6B8FC6C6AE20434CA6E066899216B964DA5BE9F4EBB55AD39B7BDFD07345A05553A05C2EA7682990A0169C546AF54ABD76045B62CB7312D75AA74113CE1F42DFC9A2D5DF2AC30D1F29359E0BB359A4D2302D910C2DBA95B33C667A56F346E5E5801A7F66BAB5577ECD56BB116323F1A20B35ABEB5FFE5C4BB73375F560D27ADBC5EFE7CC186AC0B234B150C9E877A92CDBB4B6D025CC8C559A52EF955A5243631D5D945CA480708344CFD73A4C180A9B1D569DEC968F194C707A044AC3F7832F2F41EB4C088819A0B5988CB81CC21D92A509B71997E0E86460C9B699E93F3B6D729B934F3005A3D7A61AFAEB1097B5FEA7E238B04CF7D7196F6E5B3C057F1B3FADFDF2D37A177E8E77E0E772BA2F7E5A6FE1A7A7A9C8C4CF4F2E04D9D18EA18152E921A04C9D02753DC9E05EA96DBC3E1883F67E3168BF0B06273B6070C5F78541FB4D18640CEE985612EE68237C6D40CE05B71C0FE9ED1F3303034D00DCD4DD957013CCD8989F21864E0D3A33D444BA8BE29927A30F67A3B3031B3D95BAF3F1152C3AEF82457D072C6EF37D61D1F97F2CAEA9BBD4CC2755D220D86B3B7D25D621C64CA849DF8520B8596B2DC5740C39A3F3769CD3C5E54606902EA3DB871E544EAAE0B075AB20D504B879A58FC71B7DAC2EC3997F74F9B3EFC63F5BEA71EA');
CREATE TABLE finals (
	id INTEGER NOT NULL, 
	round INTEGER NOT NULL, 
	at INTEGER NOT NULL, 
	gm VARCHAR NOT NULL, 
	ledger JSON NOT NULL, 
	reports JSON NOT NULL, 
	reopened_at INTEGER, 
	reopened_by VARCHAR, 
	PRIMARY KEY (id)
);
INSERT INTO "finals" VALUES(1,1,1736425380,'Gm','{"kept": [], "rows": [["realms", ["Ann"], {"food": [2, 2, true, "rules", 1, "", ""], "max_food": [2, 2, true, "rules", 1, "", ""], "wealth": [2, 2, true, "rules", 1, "", ""], "max_wealth": [2, 2, true, "rules", 1, "", ""], "units": [2, 2, true, "rules", 1, "", ""], "cap": [3, 3, true, "rules", 1, "", ""], "towns": [1, 1, true, "rules", 1, "", ""], "age": [1, 1, true, "rules", 1, "", ""], "technologies": [[], [], true, "rules", 1, "", ""]}], ["towns", ["Ann", "Town 1"], {"buildings": ["Town Centre", "Town Centre", true, "rules", 1, "", ""], "garrison": ["2 Militia", "2 Militia", true, "rules", 1, "", ""]}]]}','{"summary": {"game": "Lakes", "round": 1, "opened_at": "2025-01-07T12:01:00Z", "closed_at": "2025-01-09T12:03:00Z", "closed": true, "close_sure": true, "attribute_names": {}, "needs_gm": [], "to_resolve": [], "secrets": [], "rolls_owed": [], "questions": [], "news": [{"event": "stores", "text": "Ann starts the next turn with 2/2 food and 2/2 wealth.", "sums": []}], "rulings": [{"id": "1", "kind": "verdict", "player": "Ann", "gm": "Gm", "reason": "as agreed", "text": "Ann''s \u201cThe Otter Host (2 militia) moves from C3 to C4 and attacks the town of Harn.\u201d is ruled: invalid."}], "findings": [], "turns": [{"player": "Ann", "posts": ["1002"], "realm": null, "scores": {}, "actions": [{"attribute": null, "action": "attack", "region": null, "slot": null, "target_realm": null, "faith": null, "claimed_total": null, "claimed_result": null, "text": "The Otter Host (2 militia) moves from C3 to C4 and attacks the town of Harn.", "clause": null, "key": "ba36df082513b12d", "label": "The Otter Host (2 militia) moves from C3 to C4 and attacks the town of Harn", "secret": false, "entered": false, "sums": [], "post": "1002", "place": {"line": 1, "start": 0, "end": 76}, "guess": null, "sub_actions": [], "total": null, "tn": null, "verdict": "invalid", "roll": null, "ruling": "1", "waits_for": null, "unchecked": []}], "non_actions": [], "growth": {}, "declared_growth": null, "new_ruler": null, "findings": []}]}, "edits": {"game": "Lakes", "round": 1, "closed_at": "2025-01-09T12:03:00Z", "closed": true, "close_sure": true, "not_seen_since_close": [], "edits": []}, "closer": {"game": "Lakes", "round": 1, "closed": true, "sections": [{"id": "founding", "title": "New towns", "lines": [], "before": [], "after": [], "sentences": []}, {"id": "building", "title": "Building", "lines": [], "before": [], "after": [], "sentences": []}, {"id": "training", "title": "Musters", "lines": [], "before": [], "after": [], "sentences": []}, {"id": "learning", "title": "Learning", "lines": [], "before": [], "after": [], "sentences": []}, {"id": "trade", "title": "Trade", "lines": [], "before": [], "after": [], "sentences": []}, {"id": "marches", "title": "Marches", "lines": [], "before": [], "after": [], "sentences": []}, {"id": "war", "title": "War", "lines": [], "before": [], "after": [], "sentences": []}, {"id": "stores", "title": "Stores", "lines": [{"code": "VCQMN", "sentence": [{"kind": "realm", "text": "Ann", "code": null}, {"kind": "text", "text": " starts the next turn with 2/2 food and 2/2 wealth.", "code": null}], "sums": [], "alone": true, "optional": false}], "before": [], "after": [], "sentences": []}, {"id": "rulings", "title": "Rulings", "lines": [], "before": [], "after": [], "sentences": []}, {"id": "not-carried-out", "title": "Not carried out", "lines": [{"code": "CWTSP", "sentence": [{"kind": "realm", "text": "Ann", "code": null}, {"kind": "text", "text": " must forgo one action, Attack. ", "code": null}, {"kind": "gap", "text": "the reason", "code": "PSVZM"}], "sums": [], "alone": false, "optional": false}], "before": [], "after": [], "sentences": []}], "increases": [], "silent": [], "blocks": {"opening": {"id": "opening", "title": "Opening", "lines": [], "before": [{"kind": "gap", "text": "your opening words", "code": "OPENING"}], "after": [], "sentences": []}, "increases": {"id": "increases", "title": "Increases", "lines": [], "before": [], "after": [], "sentences": []}, "tables": {"id": "tables", "title": "Tables", "lines": [], "before": [], "after": [], "sentences": []}, "closing": {"id": "closing", "title": "Closing", "lines": [], "before": [], "after": [], "sentences": []}, "notice": {"id": "notice", "title": "Notice", "lines": [], "before": [], "after": [], "sentences": []}}, "tables": [], "attribute_names": {}}, "notes": {"game": "Lakes", "round": 1, "closed_at": "2025-01-09T12:03:00Z", "closed": true, "close_sure": true, "turns": [{"player": "Ann", "realm": "Ann", "actions": [{"number": 1, "action": "attack", "attribute": null, "label": "The Otter Host (2 militia) moves from C3 to C4 and attacks the town of Harn", "deed": "The Otter Host (2 militia) moves from C3 to C4 and attacks the town of Harn", "where": null, "verdict": "invalid", "total": null, "tn": null, "waits_for": null, "in_question": false, "ruled": true, "tell": null, "details": {}, "sums": []}], "notes": [], "growth": {}, "new_ruler": false}], "attribute_names": {}}}',NULL,NULL);
CREATE TABLE messages (
	id INTEGER NOT NULL, 
	round INTEGER NOT NULL, 
	player VARCHAR NOT NULL, 
	kind VARCHAR NOT NULL, 
	digest VARCHAR NOT NULL, 
	text TEXT NOT NULL, 
	at INTEGER NOT NULL, 
	delivered BOOLEAN NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE narration (
	id INTEGER NOT NULL, 
	round INTEGER NOT NULL, 
	code VARCHAR NOT NULL, 
	text TEXT NOT NULL, 
	at INTEGER NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "narration" VALUES(1,2,'PXVCV','the walls hold',1736686140);
CREATE TABLE notes (
	"key" VARCHAR NOT NULL, 
	at INTEGER NOT NULL, 
	text TEXT NOT NULL, 
	PRIMARY KEY ("key")
);
CREATE TABLE pages (
	id INTEGER NOT NULL, 
	digest VARCHAR NOT NULL, 
	forum VARCHAR NOT NULL, 
	thread VARCHAR NOT NULL, 
	viewer VARCHAR NOT NULL, 
	route VARCHAR NOT NULL, 
	number INTEGER NOT NULL, 
	pages INTEGER NOT NULL, 
	total INTEGER, 
	first_position INTEGER, 
	whole BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (digest)
);
INSERT INTO "pages" VALUES(1,'f30df838690fa43d8b09e12b96b45e7e','vbulletin','71','guest','import',1,1,3,1,1);
INSERT INTO "pages" VALUES(2,'bddabbcd34cd5725350b5a85bed9f23e','vbulletin','71','guest','import',1,2,9,1,1);
INSERT INTO "pages" VALUES(3,'7711f5d67effae0115a2b39cf635cc44','vbulletin','71','guest','import',2,2,9,6,1);
CREATE TABLE proofs (
	id INTEGER NOT NULL, 
	ruling_id INTEGER NOT NULL, 
	name VARCHAR NOT NULL, 
	data BLOB NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(ruling_id) REFERENCES rulings (id)
);
CREATE TABLE revisions (
	author VARCHAR NOT NULL, 
	posted_at INTEGER NOT NULL, 
	since INTEGER NOT NULL, 
	markup TEXT NOT NULL, 
	PRIMARY KEY (author, posted_at, since)
);
CREATE TABLE rulings (
	id INTEGER NOT NULL, 
	at INTEGER NOT NULL, 
	round INTEGER NOT NULL, 
	nth INTEGER NOT NULL, 
	kind VARCHAR NOT NULL, 
	gm VARCHAR NOT NULL, 
	reason VARCHAR NOT NULL, 
	value VARCHAR NOT NULL, 
	player VARCHAR, 
	post VARCHAR, 
	line VARCHAR, 
	code VARCHAR, 
	undone_by VARCHAR, 
	undone_at INTEGER, 
	PRIMARY KEY (id)
);
INSERT INTO "rulings" VALUES(1,1736425380,1,0,'verdict','Gm','as agreed','invalid','Ann','1002','The Otter Host (2 militia) moves from C3 to C4 and attacks the town of Harn.',NULL,NULL,NULL);
INSERT INTO "rulings" VALUES(2,1736686140,2,0,'verdict','Gm','as agreed','invalid','Ann','1005','The Otter Host (2 militia) moves from C4 to C5 and attacks the town of Harn.',NULL,NULL,NULL);
INSERT INTO "rulings" VALUES(3,1736686140,2,0,'verdict','Gm','as agreed','failure','Ann','1005','Research Loom (1 wealth).',NULL,NULL,NULL);
INSERT INTO "rulings" VALUES(4,1736686140,2,0,'verdict','Gm','as agreed','success','Bo','1006','Give way, or I''ll be attacking Harn within three turns.',NULL,NULL,NULL);
INSERT INTO "rulings" VALUES(5,1736686140,2,0,'reading','Gm','as agreed','Train a Militia (1 food)','Bo','1006','We want more spears.',NULL,NULL,NULL);
INSERT INTO "rulings" VALUES(6,1736686140,2,1,'verdict','Gm','as agreed','invalid','Cy','1007','Train a Villager (1 food) and research Loom (1 wealth).',NULL,NULL,NULL);
CREATE TABLE sheets (
	id INTEGER NOT NULL, 
	round INTEGER NOT NULL, 
	name VARCHAR NOT NULL, 
	rows JSON NOT NULL, "table" VARCHAR DEFAULT 'realms' NOT NULL, replaced BOOLEAN DEFAULT '0' NOT NULL, layout JSON, 
	PRIMARY KEY (id)
);
CREATE TABLE sightings (
	page_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	post VARCHAR NOT NULL, 
	version_id INTEGER, 
	PRIMARY KEY (page_id, position), 
	FOREIGN KEY(page_id) REFERENCES pages (id), 
	FOREIGN KEY(version_id) REFERENCES versions (id)
)
 WITHOUT ROWID

;
INSERT INTO "sightings" VALUES(1,0,'1001',1);
INSERT INTO "sightings" VALUES(1,1,'1002',2);
INSERT INTO "sightings" VALUES(1,2,'1003',3);
INSERT INTO "sightings" VALUES(2,0,'1001',1);
INSERT INTO "sightings" VALUES(2,1,'1002',2);
INSERT INTO "sightings" VALUES(2,2,'1003',3);
INSERT INTO "sightings" VALUES(2,3,'1004',4);
INSERT INTO "sightings" VALUES(2,4,'1005',5);
INSERT INTO "sightings" VALUES(3,0,'1006',6);
INSERT INTO "sightings" VALUES(3,1,'1007',7);
INSERT INTO "sightings" VALUES(3,2,'1008',8);
INSERT INTO "sightings" VALUES(3,3,'1009',9);
CREATE TABLE versions (
	id INTEGER NOT NULL, 
	digest VARCHAR NOT NULL, 
	post VARCHAR NOT NULL, 
	author VARCHAR NOT NULL, 
	author_id VARCHAR, 
	editor VARCHAR, 
	reason VARCHAR, 
	times_sure BOOLEAN NOT NULL, 
	edited BOOLEAN NOT NULL, 
	posted_at INTEGER NOT NULL, 
	edited_at INTEGER, 
	markup TEXT NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (digest)
);
INSERT INTO "versions" VALUES(1,'98b2eaa46571c2a7db2d8733e1e04eac','1001','Gm','1',NULL,NULL,1,0,1736251260,NULL,'<b>Round 1: Begin!</b>');
INSERT INTO "versions" VALUES(2,'5ce4d6cfe9693c0ca69c6603470378c1','1002','Ann','2',NULL,NULL,1,0,1736251320,NULL,'Turn 1<br/>The Otter Host (2 militia) moves from C3 to C4 and attacks the town of Harn.');
INSERT INTO "versions" VALUES(3,'ae19df6d3a389ef54b52147325bc5792','1003','Gm','1',NULL,NULL,1,0,1736424180,NULL,'End of Round 1');
INSERT INTO "versions" VALUES(4,'c12df61f6d9d0e8f7847a47a2b41a0fa','1004','Gm','1',NULL,NULL,1,0,1736511840,NULL,'<b>Round 2: Begin!</b>');
INSERT INTO "versions" VALUES(5,'5a1425a9093ea2df6aeb3e2bc4680ece','1005','Ann','2',NULL,NULL,1,0,1736511900,NULL,'Turn 2<br/>The Otter Host (2 militia) moves from C4 to C5 and attacks the town of Harn.<br/>Research Loom (1 wealth).');
INSERT INTO "versions" VALUES(6,'0021d0e0bd601f830abb1c519ec8185d','1006','Bo','3',NULL,NULL,1,0,1736511960,NULL,'Turn 2<br/>Build a Farm (1 wealth).<br/>Give way, or I''ll be attacking Harn within three turns.<br/>We want more spears.');
INSERT INTO "versions" VALUES(7,'5d02fe8ebae9a29c620c2b590cceee35','1007','Cy','4',NULL,NULL,1,0,1736512020,NULL,'Turn 2<br/>Train a Villager (1 food) and research Loom (1 wealth).');
INSERT INTO "versions" VALUES(8,'fe0cc7c18a9733ba6ad78c29f96a7f66','1008','Di','5',NULL,NULL,1,0,1736512080,NULL,'Turn 2<br/>The Heron Host (3 militia) moves from F1 to F2 and attacks the town of Wick.');
INSERT INTO "versions" VALUES(9,'bb47219c92513f1325c080fb2b372fe6','1009','Gm','1',NULL,NULL,1,0,1736684940,NULL,'End of Round 2');
COMMIT;
