"""The user's other machines: asking their clikaes, and carrying sessions between them."""
