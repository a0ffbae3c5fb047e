@echo off
rem Opens Thread Reader's desk on Windows. Drop a folder on this file to open the game in it.
setlocal
set "GAME=%~f1"
if not defined GAME set "GAME=%USERPROFILE%\Thread Reader game"
set "PATH=%PATH%;%USERPROFILE%\.local\bin"

if exist "%~dp0pyproject.toml" goto find_uv
echo This file must stay in the Thread Reader folder. If that is still a zip, choose Extract All first.
goto stop

:find_uv
uv --version >nul 2>nul
if not errorlevel 1 goto run
echo Thread Reader sets itself up with uv, a free program from astral.sh that brings Python along.
choice /m "Install uv now"
if not "%errorlevel%"=="1" goto declined
powershell -NoProfile -ExecutionPolicy Bypass -Command "irm https://astral.sh/uv/install.ps1 | iex"
uv --version >nul 2>nul
if not errorlevel 1 goto run
echo uv could not be installed; check your connection and try again.
goto stop

:declined
echo Nothing was installed. docs\installing.md has other ways.
goto stop

:run
if not exist "%GAME%" mkdir "%GAME%"
echo Your game is kept in "%GAME%". The first start takes a minute or two.
uv run --quiet --python 3.14 --project "%~dp0." thread-reader serve --config "%GAME%\config.toml" %2 %3
if not errorlevel 1 exit /b 0
echo Thread Reader has stopped; the lines above say why.

:stop
pause
exit /b 1
