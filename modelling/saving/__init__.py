"""The .formline file and automatic saves."""
