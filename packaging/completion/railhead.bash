# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Completion for railhead. Every word offered comes from the program's own help.

_railhead_check_ids() { # PROGRAM
	"$1" explain --json 2>/dev/null | sed -n 's/^ *"id": *"\([^"]*\)".*/\1/p'
}

_railhead_offer() { # WORDS CURRENT [PREFIX]
	mapfile -t COMPREPLY < <(compgen -P "${3-}" -W "$1" -- "$2")
}

_railhead_offer_paths() { # -f|-d CURRENT
	compopt -o filenames 2>/dev/null
	mapfile -t COMPREPLY < <(compgen "$1" -- "$2")
}

_railhead() {
	local program=${1/#\~\//$HOME/} current=$2 previous=$3 help argument text

	COMPREPLY=()
	if ((COMP_CWORD == 1)); then
		help=$("$program" --help 2>/dev/null | sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p')
		_railhead_offer "$help --help --version" "$current"
		return
	fi
	help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null) || return 0

	# bash splits --option=value into three words.
	if [[ ${COMP_WORDS[COMP_CWORD]} == = ]]; then
		current=''
	elif [[ $previous == = ]]; then
		previous=${COMP_WORDS[COMP_CWORD - 2]}
	fi
	if [[ $previous =~ ^--[a-z-]+$ && $help =~ \ \ $previous\ ([A-Z][^ ]*)\ +([^$'\n']*) ]]; then
		argument=${BASH_REMATCH[1]} text=${BASH_REMATCH[2]}
	elif [[ $current != -* && ${help%%$'\n'*} =~ \[OPTION\]\.\.\.\ \[?([A-Z]+) ]]; then
		argument=${BASH_REMATCH[1]} text=${help#*$'\n'}
	else
		_railhead_offer "$(sed -n 's/^  \(--[a-z-]*\).*/\1/p' <<<"$help")" "$current"
		return
	fi

	case $argument in
	FILE | PATH | OLD) _railhead_offer_paths -f "$current" ;;
	DIR | ROOT) _railhead_offer_paths -d "$current" ;;
	ID*)
		_railhead_offer "$(_railhead_check_ids "$program")" "${current##*,}" \
			"${current%"${current##*,}"}"
		;;
	FORMAT | KIND)
		# The help ends in "a, b or c".
		text=${text%%$'\n'*}
		text=${text##*: }
		text=${text/ or / }
		_railhead_offer "${text//[,.]/}" "$current"
		;;
	esac
}

complete -F _railhead railhead
