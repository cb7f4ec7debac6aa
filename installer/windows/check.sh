# Installs, uses, upgrades and uninstalls the Windows package under Wine. Run by try_out.py.
set -E
source "$HOME/checking.sh"
export WINEDEBUG=-all WINEPREFIX="$HOME/wine" USER="Lab engineer"
# numpy needs functions that Wine's own C runtime lacks.
export WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe,winedbg.exe=;ucrtbase=n,b"
# Python needs standard streams that Wine can stand in for.
exec </dev/null > >(cat) 2>&1

setup=$(echo Chlorcast-*-setup.exe)
profile="$WINEPREFIX/drive_c/users/$USER"
installed="$profile/AppData/Local/Programs/Chlorcast"
program="$installed/chlorcast-program"
shortcut="$profile/AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Chlorcast.lnk"
user_path() { wine reg query 'HKCU\Environment' /v Path | tr -d '\r' | sed -n 's/^ *Path *REG_EXPAND_SZ *//p'; }
set_user_path() { wine reg add 'HKCU\Environment' /v Path /t REG_EXPAND_SZ /d "$1" /f >/dev/null; }
close_all() { wineserver -k || true; wineserver -w; }
set_build() {
    for value in CurrentBuild CurrentBuildNumber; do
        wine reg add 'HKLM\Software\Microsoft\Windows NT\CurrentVersion' /v $value /d "$1" /f >/dev/null
    done
}

step "A new Windows, whose user has a long PATH"
wineboot --init
set_user_path "$(printf '%%USERPROFILE%%\\tool %s;' {1..150})"
path_before=$(user_path)
test ${#path_before} -gt 3000

step "Windows 10 version 1803 is refused"
set_build 17134
wine start /unix "$HOME/$setup"
window 'Chlorcast Setup' too-old
close_all
status=0
wine "$setup" /S || status=$?
test $status = 3
test ! -e "$installed"

step "Install, on version 1809"
set_build 17763
wine start /unix "$HOME/$setup"
window 'Chlorcast Setup' installer
close_all
wine "$setup" /S
path_installed=$(user_path)
test "$path_installed" = "$path_before;C:\\users\\$USER\\AppData\\Local\\Programs\\Chlorcast\\bin"
check_notices "$installed/Licences.txt"
test -f "$program/Lib/site-packages/resources/manual/installing.md"
test -z "$(ls "$program/Lib/site-packages" | grep -E '^(pytest|mypy|ruff|hypothesis|pip)\b' || true)"
files=$(listing "$installed")
# Wine, unlike Windows, does not hand so long a PATH to programs: for now, keep only what the installer added.
set_user_path "${path_installed##*;}"
close_all

step "The command line, found on the PATH"
use_commands wine cmd /c chlorcast
use_every_library wine cmd /c chlorcast

step "The self-test"
wine cmd /c chlorcast --self-test

step "The self-test with no console, as the shortcut starts it"
wine "$program/python.exe" -I -c "import subprocess, sys
words = [sys.prefix + '/pythonw.exe', '-I', '-m', 'main', '--self-test']
sys.exit(subprocess.call(words, creationflags=subprocess.DETACHED_PROCESS))"

step "The Start menu's shortcut; an upgrade waits while the program is open"
wine start /unix "$shortcut"
window '^Chlorcast$' start
status=0
wine "$setup" /S || status=$?
test $status = 2
test "$(listing "$installed")" = "$files"
close_all

step "The process takes the application id that the installer registered"
# Wine only logs a process's id, and does not keep a shortcut's.
id=$(wine reg query 'HKCU\Software\Classes\Chlorcast.Project' /v AppUserModelID | tr -d '\r' | sed -n 's/.*REG_SZ *//p')
WINEDEBUG=-all,fixme+shcore wine "$program/pythonw.exe" -I -m main 2>start.log &
window '^Chlorcast$' start
grep -F "SetCurrentProcessExplicitAppUserModelID L\"$id\"" start.log
close_all

step "A double click on a model"
# Wine, unlike Windows, looks for file types only among the machine's classes.
for class in .chlormodel Chlorcast.Model; do
    wine reg copy "HKCU\\Software\\Classes\\$class" "HKLM\\Software\\Classes\\$class" /s /f >/dev/null
done
wine start /unix "$HOME/my model.chlormodel"
window 'fung 1' model
wine reg query 'HKCU\Software\Classes\.chlorcast' | grep Chlorcast.Project
close_all

step "Upgrade"
set_user_path "$path_installed"
touch "$program/Lib/site-packages/core/stale.py"
wine "$setup" /S
test "$(listing "$installed")" = "$files"
test "$(user_path)" = "$path_installed"
wine "$installed/bin/chlorcast.exe" --version

step "Uninstall"
cp "my model.chlormodel" "$installed/"
wine "$installed/Uninstall.exe" /S
wineserver -w
test "$(ls -A "$installed")" = "my model.chlormodel"
test -f "$profile/AppData/Local/Chlorcast/preferences.ini"
test ! -e "$shortcut"
test "$(user_path)" = "$path_before"
test -z "$(wine reg query 'HKCU\Software' /s | grep -i -E '\\(\.chlor|Chlorcast)' || true)"
step "Done"
