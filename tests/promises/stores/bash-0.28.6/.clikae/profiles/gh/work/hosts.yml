github.com: {}
