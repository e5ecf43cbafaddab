"""What every layer uses: errors, words, files, settings and number types."""
