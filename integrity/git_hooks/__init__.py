"""The git hooks that refresh the code graph in the background after a commit, a merge or a switch."""
