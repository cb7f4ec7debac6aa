# Installs, uses, upgrades and uninstalls the Linux bundle. Run by try_out.py.
set -E
source "$HOME/checking.sh"
program="$HOME/.local/lib/chlorcast"
entry="$HOME/.local/share/applications/chlorcast.desktop"
PATH="$HOME/.local/bin:$PATH"

step "Install, on a system with no Python"
test -z "$(command -v python3 || true)"
mkdir download
tar -xzf chlorcast-*.tar.gz -C download
download/chlorcast/install.sh
desktop-file-validate "$entry"
grep -q 'x-chlorcast-model:\*.chlormodel' .local/share/mime/globs2
check_notices "$program/Licences.txt"
test -f "$program/_internal/resources/manual/installing.md"
test -z "$(find "$program" -xtype l)"
files=$(listing "$program")

step "The command line, with no screen"
use_commands env -u DISPLAY chlorcast
use_every_library env -u DISPLAY chlorcast

step "The self-test"
chlorcast --self-test

step "The desktop entry opens a model; an upgrade waits while the program is open"
eval "$(sed -n 's/^Exec=\(.*\)%f/\1/p' "$entry") 'my model.chlormodel' &"
window 'fung 1' model
status=0
download/chlorcast/install.sh || status=$?
test $status = 2
kill $!
sleep 3

step "Upgrade"
touch "$program/_internal/stale.so"
download/chlorcast/install.sh
test "$(listing "$program")" = "$files"
chlorcast --version

step "Uninstall"
cp "my model.chlormodel" "$program/"
"$program/install.sh" --uninstall
test "$(ls -A "$program")" = "my model.chlormodel"
test -f .local/share/Chlorcast/preferences.ini
test -z "$(find .local/bin .local/share -name 'chlorcast' -o -name 'chlorcast.desktop' -o -name 'chlorcast.svg')"
step "Done"
