"""The offline stages of a course, XOR and fitting a table, and the ready-made studies."""
