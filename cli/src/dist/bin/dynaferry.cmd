@echo off
rem Runs Dynaferry's command line on Windows. Put this folder on your PATH.
setlocal
set "LIB=%~dp0..\lib"

if exist "%~dp0..\runtime" set "JAVA_HOME=%~dp0..\runtime"
set "JAVA=java"
if defined JAVA_HOME set "JAVA=%JAVA_HOME%\bin\java.exe"
if defined JAVA_HOME (if not exist "%JAVA%" goto noJava) else (where /q java || goto noJava)

set "HEAP="
if defined DYNAFERRY_MIN_HEAP_SIZE call :heap DYNAFERRY_MIN_HEAP_SIZE -Xms "%DYNAFERRY_MIN_HEAP_SIZE%" || exit /b 2
if defined DYNAFERRY_MAX_HEAP_SIZE call :heap DYNAFERRY_MAX_HEAP_SIZE -Xmx "%DYNAFERRY_MAX_HEAP_SIZE%" || exit /b 2

"%JAVA%" "@%LIB%\jvm.options" %HEAP% -cp "%LIB%\*" dev.dynaferry.cli.Cli %*
exit /b %ERRORLEVEL%

:heap
set "REST="
for /f "delims=0123456789" %%r in ("%~3") do set "REST=%%r"
for %%u in ("" "k" "m" "g") do if /i "%REST%"==%%u (
  set "HEAP=%HEAP% %2%~3"
  exit /b 0
)
echo Cannot use %1: give a size like 6291456, 6144k, 80m or 2G 1>&2
exit /b 2

:noJava
echo Cannot find Java: install Java 17 or later, or set JAVA_HOME 1>&2
exit /b 1
