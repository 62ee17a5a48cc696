"""Everything outside the process: files, programs, the keychain and the terminal."""
