"""What each command does, once `twotarget.cli` has parsed its arguments."""
