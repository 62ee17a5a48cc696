export EDITOR=vi

# >>> clikae:claude.work >>>
alias claude-work='CLAUDE_CONFIG_DIR="/home/dev/.clikae/profiles/claude/work" claude'
# <<< clikae:claude.work <<<
