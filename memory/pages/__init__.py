"""What the pages share: safe text, code, diffs, addresses, and how fresh a page is."""
