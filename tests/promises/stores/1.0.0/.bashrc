alias claude-old='CLAUDE_CONFIG_DIR=~/.claude-old claude'

# >>> clikae:claude.a >>>
alias claude-a='CLAUDE_CONFIG_DIR="/home/dev/.clikae/profiles/claude/a" claude'
# <<< clikae:claude.a <<<
