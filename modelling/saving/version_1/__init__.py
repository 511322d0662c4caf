"""Opens analyses of format 1, which held files and not tables.

Their tables must come out as they did then, misreadings and all, or saved numbers would change. So the reader's rules
that have since been replaced are kept here, and nothing else uses them. Do not improve them.
"""
