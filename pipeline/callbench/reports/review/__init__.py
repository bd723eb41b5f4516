"""The confidential pages: every call, word by word, with its audio."""
