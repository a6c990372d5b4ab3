"""`tankq bench`: tankq's speed beside that of other tools. `rows.py` is the list of what is measured."""
