#!/bin/sh
# Installs or upgrades Chlorcast for this user; with --uninstall, removes it. The user's own files are never touched.
set -eu
here=$(cd "$(dirname "$0")" && pwd -P)
data=${XDG_DATA_HOME:-$HOME/.local/share}
program=$HOME/.local/lib/chlorcast
command=$HOME/.local/bin/chlorcast
entry=$data/applications/chlorcast.desktop
icon=$data/icons/hicolor/scalable/apps/chlorcast.svg
types=$data/mime/packages/chlorcast.xml
files="_internal chlorcast install.sh Licences.txt chlorcast.desktop chlorcast.xml chlorcast.svg"

remove_program() {
    if [ -n "$(find /proc/[0-9]*/exe -maxdepth 0 -lname "$program/chlorcast" 2>/dev/null)" ]; then
        echo "Chlorcast is open. Save your work, close it, then run this again." >&2
        exit 2
    fi
    for file in $files; do rm -rf "${program:?}/$file"; done
}

case "${1:-}" in
"")
    mkdir -p "$program" "${command%/*}" "${entry%/*}" "${icon%/*}" "${types%/*}"
    if [ "$here" != "$(cd "$program" && pwd -P)" ]; then
        remove_program
        for file in $files; do cp -RP "$here/$file" "$program/"; done
    fi
    ln -sf "$program/chlorcast" "$command"
    cp "$program/chlorcast.svg" "$icon"
    cp "$program/chlorcast.xml" "$types"
    # A desktop's PATH may lack ~/.local/bin, so the entry names the program in full.
    quoted=$(printf '%s' "$program/chlorcast" | sed 's/\\/\\\\\\\\/g; s/["`$]/\\\\&/g; s/%/%%/g')
    { grep -v '^Exec=' "$program/chlorcast.desktop"; printf 'Exec="%s" %%f\n' "$quoted"; } >"$entry"
    echo "Chlorcast is in the applications menu. To remove it: $program/install.sh --uninstall"
    ;;
--uninstall)
    remove_program
    rm -f "$command" "$entry" "$icon" "$types"
    rmdir "$program" 2>/dev/null || true
    echo "Chlorcast is removed. Your projects, models and settings are kept."
    ;;
*)
    echo "usage: install.sh [--uninstall]" >&2
    exit 2
    ;;
esac
update-mime-database "$data/mime" >/dev/null 2>&1 || true
update-desktop-database "$data/applications" >/dev/null 2>&1 || true
