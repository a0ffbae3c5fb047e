BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE captures (
	page_id INTEGER NOT NULL, 
	at INTEGER NOT NULL, 
	dated BOOLEAN NOT NULL, 
	source VARCHAR NOT NULL, 
	PRIMARY KEY (page_id, at, dated, source), 
	FOREIGN KEY(page_id) REFERENCES pages (id)
)
 WITHOUT ROWID

;
INSERT INTO "captures" VALUES(1,1741824000,1,'fbabe63d05a01ff2');
INSERT INTO "captures" VALUES(2,1741824000,1,'b8275881cfea30bb');
INSERT INTO "captures" VALUES(3,1741991100,1,'6207a9c494e988e3');
INSERT INTO "captures" VALUES(4,1741991100,1,'7dfcacea884c65b7');
INSERT INTO "captures" VALUES(4,1742302800,1,'91fefaedf5316d52');
INSERT INTO "captures" VALUES(5,1742302800,1,'e21f15ef6846e5d5');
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
INSERT INTO "pages" VALUES(1,'4a2b5e6cca49be7f8bcd54f3986b8bd4','vbulletin','410','guest','import',1,1,6,1,1);
INSERT INTO "pages" VALUES(2,'b9b09ac2b8d3c3c94afabe4dbfd07b89','vbulletin','411','guest','import',1,1,4,1,1);
INSERT INTO "pages" VALUES(3,'15bc8e65905da34eee00e6f3f51c4db0','vbulletin','410','guest','import',1,1,8,1,1);
INSERT INTO "pages" VALUES(4,'7961349eff02d832f11b291a87db22ed','vbulletin','411','guest','import',1,1,6,1,1);
INSERT INTO "pages" VALUES(5,'be5b1f665705f607d537b0782a4f5110','vbulletin','410','guest','import',1,1,8,1,1);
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
INSERT INTO "rulings" VALUES(1,1798210011,1,0,'verdict','Lanternjaw','the first roll counts','failure','Teasel','5013','Diplomacy: Stabilize region 52 (13)',NULL,NULL,NULL);
INSERT INTO "rulings" VALUES(2,1798210013,1,0,'bonus','Lanternjaw','wrote up a region','2','Marginalia',NULL,NULL,NULL,NULL,NULL);
CREATE TABLE sheets (
	id INTEGER NOT NULL, 
	round INTEGER NOT NULL, 
	name VARCHAR NOT NULL, 
	rows JSON NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "sheets" VALUES(1,1,'first.csv','[{"player": "Pennywhistle", "realm": "The Wrong Towns", "title": "empire", "scores": {"diplomacy": 9}, "aliases": [], "state_faith": null}, {"player": "Nobody", "realm": "Nowhere", "title": "none", "scores": {"diplomacy": 1}, "aliases": [], "state_faith": null}]');
INSERT INTO "sheets" VALUES(2,1,'second.csv','[{"player": "Pennywhistle", "realm": "The Ferry Towns", "title": "none", "scores": {"diplomacy": 3, "military": 2, "industry": 5, "faith": 2, "intrigue": 3}, "aliases": ["FER", "the Ferrymen"], "state_faith": "Still Water / STW"}, {"player": "Teasel", "realm": "Reedmarch", "title": "great-kingdom", "scores": {}, "aliases": [], "state_faith": null}]');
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
INSERT INTO "sightings" VALUES(1,0,'5001',1);
INSERT INTO "sightings" VALUES(1,1,'5003',2);
INSERT INTO "sightings" VALUES(1,2,'5005',3);
INSERT INTO "sightings" VALUES(1,3,'5007',4);
INSERT INTO "sightings" VALUES(1,4,'5009',5);
INSERT INTO "sightings" VALUES(1,5,'5010',6);
INSERT INTO "sightings" VALUES(2,0,'5002',7);
INSERT INTO "sightings" VALUES(2,1,'5004',8);
INSERT INTO "sightings" VALUES(2,2,'5006',9);
INSERT INTO "sightings" VALUES(2,3,'5008',10);
INSERT INTO "sightings" VALUES(3,0,'5001',1);
INSERT INTO "sightings" VALUES(3,1,'5003',2);
INSERT INTO "sightings" VALUES(3,2,'5005',11);
INSERT INTO "sightings" VALUES(3,3,'5007',4);
INSERT INTO "sightings" VALUES(3,4,'5009',5);
INSERT INTO "sightings" VALUES(3,5,'5010',6);
INSERT INTO "sightings" VALUES(3,6,'5013',12);
INSERT INTO "sightings" VALUES(3,7,'5014',13);
INSERT INTO "sightings" VALUES(4,0,'5002',7);
INSERT INTO "sightings" VALUES(4,1,'5004',8);
INSERT INTO "sightings" VALUES(4,2,'5006',9);
INSERT INTO "sightings" VALUES(4,3,'5008',10);
INSERT INTO "sightings" VALUES(4,4,'5011',14);
INSERT INTO "sightings" VALUES(4,5,'5012',15);
INSERT INTO "sightings" VALUES(5,0,'5001',1);
INSERT INTO "sightings" VALUES(5,1,'5003',16);
INSERT INTO "sightings" VALUES(5,2,'5005',11);
INSERT INTO "sightings" VALUES(5,3,'5007',4);
INSERT INTO "sightings" VALUES(5,4,'5009',17);
INSERT INTO "sightings" VALUES(5,5,'5010',6);
INSERT INTO "sightings" VALUES(5,6,'5013',12);
INSERT INTO "sightings" VALUES(5,7,'5014',13);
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
INSERT INTO "versions" VALUES(1,'4005f52a15c1cb4c35a5a9c67750b50d','5001','Lanternjaw','1',NULL,NULL,1,0,1740841200,NULL,'<b>Round One: Begin!</b><br/>The ice has gone out of the Tin Lakes, and five shores can see each other''s smoke. Please link your rolls.');
INSERT INTO "versions" VALUES(2,'695c6fb805032b566a9b11d7b503311e','5003','Pennywhistle','2',NULL,NULL,1,0,1740925800,NULL,'<b>The Ferry Towns (FER)</b>, round 1<br/>Ruler: Tollmistress Ada Skiff<br/>Diplomacy 3, Military 2, Industry 5, Faith 2, Intrigue 3<br/><br/><b>Actions</b><br/>1. [Industry] Buyout TP 1 in region 14 - <a href="showthread.php?#post5002">15, success</a><br/>The smelters hold out for a week, until somebody mentions what the ferry could cost next year.<br/>2. [Industry] Expedition north of 11 - <a href="showthread.php?#post5002">17, great success</a><br/>3. [Industry] Special 5: Raise City in region 11, to be called Farthing<br/>4. [Faith] Convert the holy site in region 12 - <a href="showthread.php?#post5002">8, failure</a><br/>5. [Diplomacy] Host the Thaw Fair<br/><br/><b>Non-actions</b><br/>Resist all buyouts of my trading posts<br/><br/>+1 Industry');
INSERT INTO "versions" VALUES(3,'699cc43d53c059b25a0c7f7b0eb551e8','5005','old_gannet','3',NULL,NULL,1,0,1741141200,NULL,'Cormorant Holds<br/>D4 M4 E3 F1 I2<br/><br/>mil - raise a unit x2<br/>dip - colonize 23 11 success<br/>eco - buyout tp 14.1 13<br/>faith - special - create artifact, a very lucky oar<br/><br/><a href="showthread.php?#post5004">rolls</a><br/>+1 mil');
INSERT INTO "versions" VALUES(4,'d7d69dda9610157e2450cf5d94b1997e','5007','Marginalia','4',NULL,NULL,1,0,1741372800,NULL,'<div><b>The Priory of Still Water</b><br/>Prioress Hesper</div>Diplomacy: 2<br/>Military: 1<br/>Industry: 3<br/>Faith: 5<br/>Intrigue: 3<br/><br/>The sisters have listened to the lake for ninety years, and this spring it cleared its throat.<br/><br/><ol><li>Seek Aid for the conversion (Faith) <a href="showthread.php?#post5006">13</a><br/></li><li>Convert Holy Site 1 in Region 31 (Faith) <a href="showthread.php?#post5006">12</a><br/></li><li>Investigate the noise under the lake (Intrigue) <a href="showthread.php?#post5006">14</a><br/></li><li>Secret Action (Intrigue)<br/></li><li>Build the Listening Pier, project 1/3 (Industry)<br/></li></ol>Expected gains: +1 Faith, +1 Intrigue');
INSERT INTO "versions" VALUES(5,'dd5150da980a72aad6bba87867eb27df','5009','Brassneck','5',NULL,NULL,1,0,1741641300,NULL,'<b>Duchy of Slag</b> - Round 1<br/>Dip 3 | Mil 5 | Ind 3 | Fai 2 | Int 2<br/><br/>[Military] Recruit a unit<br/>[Military] Special 5: Recruit a Hero, Dame Clinker<br/>[Diplomacy] Diplomatic Mission east of 40 - <a href="showthread.php?#post5008">7, failure</a><br/>[Industry] Hoard treasure<br/>[Industry] Hoard treasure<br/><br/>The Duke has heard that there is a fair, and has not been invited.');
INSERT INTO "versions" VALUES(6,'e2eb53c2d5a6608c18ff743e9bfbfe49','5010','Lanternjaw','1',NULL,NULL,1,0,1741780800,NULL,'A reminder that round one ends on Friday evening.');
INSERT INTO "versions" VALUES(7,'045660b004007427f017a3e5e03f1634','5002','Pennywhistle','2',NULL,NULL,1,0,1740924600,NULL,'Buyout 14.1: (2d6+5)[<b>15</b>]<br/>Expedition north: (2d6+5)[<b>17</b>]<br/>Convert 12: (2d6+2)[<b>8</b>]');
INSERT INTO "versions" VALUES(8,'e94ce90cea21a768c92dfad700ae8a0a','5004','old_gannet','3',NULL,NULL,1,0,1741140000,NULL,'colonize (2d6+4)[<b>11</b>]<br/>buyout (2d6+3)[<b>13</b>]');
INSERT INTO "versions" VALUES(9,'d2965d2a5f0fe37d20c7098a54457c68','5006','Marginalia','4',NULL,NULL,1,0,1741370400,NULL,'Seek Aid for the conversion: (2d6+5)[<b>13</b>]<br/>Convert 31: (2d6+6)[<b>12</b>]<br/>Investigate: (2d6+3)[<b>14</b>]');
INSERT INTO "versions" VALUES(10,'d4fd8167c283dffa45a148f6f764281c','5008','Brassneck','5',NULL,NULL,1,0,1741640400,NULL,'Mission east: (2d6+3)[<b>7</b>]');
INSERT INTO "versions" VALUES(11,'323f9db87db5ea0b506f0e4acd1c6922','5005','old_gannet','3','old_gannet',NULL,1,1,1741141200,1741866300,'Cormorant Holds<br/>D4 M4 E3 F1 I2<br/><br/>mil - raise a unit x2<br/>dip - colonize 23 11 fail<br/>eco - buyout tp 14.1 13<br/>dip - attend the Thaw Fair<br/><br/><a href="showthread.php?#post5004">rolls</a><br/>+1 mil +1 dip');
INSERT INTO "versions" VALUES(12,'af1a3acf8d9b8d7e6a9a7df2ad4e3c69','5013','Teasel','6',NULL,NULL,1,0,1741908000,NULL,'<b>Reedmarch</b><br/>Diplomacy 4 Military 3 Economy 2 Faith 3 Intrigue 3<br/><br/>Diplomacy: Stabilize region 52 (<a href="showthread.php?#post5012">13</a>)<br/>Diplomacy: Attend the Thaw Fair<br/>sub action: give Pottery to the Ferry Towns<br/>Military: Raise a unit<br/>Economy: Hoard treasure<br/>Faith: The elders rename every heron in the marsh');
INSERT INTO "versions" VALUES(13,'496d8df95bac49d1f6fa4484b581cb76','5014','Lanternjaw','1',NULL,NULL,1,0,1741989600,NULL,'<b>End of Round One</b><br/>Hands off your actions, please. Results next week.');
INSERT INTO "versions" VALUES(14,'eaf6e9bde56ab08c7e7c70ad5bd5a8d2','5011','Teasel','6',NULL,NULL,1,0,1741906800,NULL,'Stabilize 52: (2d6+4)[<b>9</b>]');
INSERT INTO "versions" VALUES(15,'2c4a2e7eaf089e98029504b158a5c710','5012','Teasel','6',NULL,NULL,1,0,1741907040,NULL,'Stabilize 52: (2d6+4)[<b>13</b>]');
INSERT INTO "versions" VALUES(16,'53822202fd4b412b8f4bc14a182cc3bf','5003','Pennywhistle','2','Pennywhistle',NULL,1,1,1740925800,1742050800,'<b>The Ferry Towns (FER)</b>, round 1<br/>Ruler: Tollmistress Ada Skiff<br/>Diplomacy 3, Military 2, Industry 5, Faith 2, Intrigue 3<br/><br/><b>Actions</b><br/>1. [Industry] Buyout TP 1 in region 14 - <a href="showthread.php?#post5002">15, success</a><br/>The smelters hold out for nine proud days, until somebody mentions what the ferry could cost next year.<br/>2. [Industry] Expedition north of 11 - <a href="showthread.php?#post5002">17, great success</a><br/>3. [Industry] Special 5: Raise City in region 11, to be called Farthing<br/>4. [Faith] Convert the holy site in region 12 - <a href="showthread.php?#post5002">8, failure</a><br/>5. [Diplomacy] Host the Thaw Fair<br/><br/><b>Non-actions</b><br/>Resist all buyouts of my trading posts<br/><br/>+1 Industry');
INSERT INTO "versions" VALUES(17,'fe73d580e6ba492adb9383b602f2eb93','5009','Brassneck','5',NULL,NULL,1,0,1741641300,NULL,'<b>Duchy of Slag</b> - Round 1<br/>Dip 3 | Mil 5 | Ind 3 | Fai 2 | Int 2<br/><br/>[Military] Recruit a unit<br/>[Military] Special 5: Recruit a Hero, Dame Clinker<br/>[Military] Recruit a unit<br/>[Industry] Hoard treasure<br/>[Industry] Hoard treasure<br/><br/>The Duke has heard that there is a fair, and has not been invited.');
COMMIT;
