# Shared by the two packages' checks, which try_out.py runs.
set -euo pipefail
cd "$HOME"
trap 'echo "FAILED at line $LINENO: $BASH_COMMAND"; picture failure; find . -name chlorcast.log -exec cat {} +' ERR

step() { echo "[${SECONDS} s] $*"; }

picture() { xwdtopnm /tmp/Xvfb_screen0 2>/dev/null | pnmtopng >"$HOME/$1.png" 2>/dev/null; }

# Waits for a window with this title, and takes its picture.
window() {
    timeout 90 xdotool search --sync --onlyvisible --name "$1" >/dev/null
    sleep 5
    picture "$2"
}

# Every file and folder under a folder, apart from the bytecode that running may add.
listing() { (cd "$1" && find . -name __pycache__ -prune -o -print | sort); }

# The notices of Qt, and of the best known of the code that it includes.
check_notices() {
    for words in "GNU LESSER GENERAL PUBLIC LICENSE" "^pandas " "^openpyxl " "^In Qt: "{Freetype,HarfBuzz,PCRE2,LibJPEG}; do
        grep -q "$words" "$1"
    done
}

# Uses the command that it is given to train with worker processes, predict, and write a report with no window.
use_commands() {
    "$@" --version
    "$@" train "Prüfung 1.xlsx" --out "my model.chlormodel" --model forest --optimizer woa \
        --set population=4 --set generations=2 --json | grep -o '"validation": {"r2": 0.[789]'
    step "Trained"
    "$@" predict "my model.chlormodel" "Prüfung 1.xlsx" --out predictions.csv
    "$@" report "my model.chlormodel" --out report.pdf
    step "Predicted and reported"
    test "$(head -c 4 report.pdf)" = %PDF
    # Recognising an encoding takes data files that a package could leave out.
    printf 'Zement (kg/m³);Wasser (kg/m³);Hüttensand (kg/m³);Ladung (C)\n400;160,5;50;2100\n350;170;80;2500\n' |
        iconv -t cp1252 >german.csv
    "$@" inspect german.csv --json | grep -o "Hüttensand" >/dev/null
    "$@" life --method fib --coefficient 1.9 --age 28 --binder cem3b --zone splash --surface 3 --temperature 10 \
        --cover 55 --json | grep -o '"beta": 1.2[78]'
    local status=0
    "$@" inspect absent.xlsx || status=$?
    test $status = 2
}

# Uses, with the command that it is given, the features that load a library or a plugin of their own.
use_every_library() {
    "$@" inspect legacy.xls --json | grep -o 4120 >/dev/null
    "$@" inspect mixes.ods --json | grep -o '"results": 12' >/dev/null
    "$@" inspect two-sheets.xlsx --json | grep -o '"results": 24' >/dev/null
    "$@" train two-sheets.xlsx --out joined.chlormodel >/dev/null
    "$@" predict joined.chlormodel two-sheets.xlsx --copy --out copy.xlsx
    "$@" inspect copy.xlsx --join-sheet none --json | grep -o -i '"header": "predict' >/dev/null
    step "Read xls and ods, joined two sheets, and copied a workbook"
    "$@" report joined.chlormodel --kind technical --logo logo.jpg --out logo.pdf
    grep -q -a "/Width 120" logo.pdf
    "$@" calculator joined.chlormodel --out calculator.xlsx >/dev/null
    "$@" design "my model.chlormodel" --limit 10 --out designs.csv >/dev/null
    step "Reported with a JPEG logo, exported a calculator, and designed"
    # With no model named, it trains one of every kind.
    "$@" compare "Prüfung 1.xlsx" --folds 2 --set population=4 --set generations=2 \
        --export study --draw Auto --dpi 72 >/dev/null
    for kind in svg pdf png xlsx; do
        test -n "$(find study -name "*.$kind" -size +1k)"
    done
    step "Trained every model, and exported the figures"
}
