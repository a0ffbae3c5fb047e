#!/bin/sh
# Opens Thread Reader's desk on macOS or Linux. The first argument may name the game's folder.
here=$(cd "$(dirname "$0")" && pwd)
game=${1:-"$HOME/Thread Reader game"}
[ $# -gt 0 ] && shift
PATH="$PATH:$HOME/.local/bin:/opt/homebrew/bin:/usr/local/bin"

stop() {
  echo "$1 Press Enter to close."
  read -r _
  exit 1
}

[ -f "$here/pyproject.toml" ] || stop "This file must stay in the Thread Reader folder; move it back, and make an alias to it."
if ! command -v uv >/dev/null; then
  echo "Thread Reader sets itself up with uv, a free program from astral.sh that brings Python along."
  printf "Install uv now? Type y or n: "
  read -r answer
  case $answer in
    [yY]*) curl -LsSf https://astral.sh/uv/install.sh | sh ;;
    *) stop "Nothing was installed. docs/installing.md has other ways." ;;
  esac
  command -v uv >/dev/null || stop "uv could not be installed; check your connection and try again."
fi

mkdir -p "$game" || stop "The folder $game could not be made; name another."
echo "Your game is kept in $game. The first start takes a minute or two."
uv run --quiet --python 3.14 --project "$here" thread-reader serve --config "$game" "$@" ||
  stop "Thread Reader has stopped; the lines above say why."
