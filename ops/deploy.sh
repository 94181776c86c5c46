#!/bin/bash
# Performs the first deployment and every upgrade on the Mac. See docs/deploying.md. Builds a new release directory
# next to the running release, then runs src/cli/deploy to activate it. Compatible with bash 3.2 and BSD tools.
set -euo pipefail

USAGE="Usage: ops/deploy.sh [--domain NAME] [--dir FOLDER]"

exit_with_error() {
  echo "$1" >&2
  exit 1
}

require_command() {
  command -v "$1" >/dev/null || exit_with_error "$1 is missing. $2"
}

# The body is a function, which bash parses completely before running it, because `git pull` may replace this file.
main() {
  domain="" deploy_directory=""
  while [ $# -gt 0 ]; do
    case "$1" in
      --domain) domain="${2:?$USAGE}" ;;
      --dir) deploy_directory="${2:?$USAGE}" ;;
      -h | --help) echo "$USAGE" && exit 0 ;;
      *) exit_with_error "$USAGE" ;;
    esac
    shift 2
  done
  case "$domain" in *[!a-zA-Z0-9.-]*) exit_with_error "--domain takes a name alone, such as chat.example.com." ;; esac

  require_command launchctl "This script is for a Mac. Elsewhere, run \"npm start\"."
  require_command git "Run \"xcode-select --install\"."
  require_command node "Install Node 26 or later, as with \"brew install node@26\"."
  require_command npm "It comes with Node."
  require_command ngrok "Run \"brew install ngrok\"."

  umask 077
  checkout="$(cd "$(dirname "$0")/.." && pwd)"
  [ -n "$deploy_directory" ] || deploy_directory="$(git -C "$checkout" config spchat.dir || echo "$HOME/apps/chat.spboucher.ai")"
  mkdir -p "$deploy_directory/releases"
  deploy_directory="$(cd "$deploy_directory" && pwd)"
  echo "Deploying to $deploy_directory"

  if git -C "$checkout" rev-parse '@{upstream}' >/dev/null 2>&1; then
    git -C "$checkout" pull --ff-only || exit_with_error "The pull failed, and the running app is untouched."
  else
    echo "This commit follows no remote branch, so there is nothing to pull."
  fi
  git -C "$checkout" diff --quiet HEAD || echo "Changes that are not committed are left out."

  release="$(mktemp -d "$deploy_directory/releases/$(date -u +%Y%m%d-%H%M%S)-$(git -C "$checkout" rev-parse --short HEAD).XXXX")"
  trap 'if [ "$release" -ef "$deploy_directory/current" ]; then git -C "$checkout" config spchat.dir "$deploy_directory"; else rm -rf "$release"; fi' EXIT
  git -C "$checkout" archive HEAD | tar -x -f - -C "$release"
  node "$release/ops/task.js" build "$deploy_directory/current" "$checkout" </dev/null ||
    exit_with_error "The build failed, and the running app is untouched."

  # Ignores INT, HUP and TERM, so that deploy.js runs to completion even if the terminal is closed.
  trap : INT HUP TERM
  node "$release/dist/deploy.js" --home "$deploy_directory" --checkout "$checkout" --ngrok "$(command -v ngrok)" --domain "$domain"
  exit
}

main "$@"
