"""Label the rows of a table `inbox(text, label, confidence)` that have no label yet, with one UPDATE.

python examples/label_table.py tickets.db app.db
"""

import sqlite3
import sys
from contextlib import closing

from textcat_index import Index

if len(sys.argv) != 3:
    sys.exit(__doc__)

with Index(sys.argv[1], readonly=True) as index, closing(sqlite3.connect(sys.argv[2])) as connection:
    index.register(connection, min_confidence=0.5)
    with connection:
        connection.execute(
            """UPDATE inbox SET label = textcat_label(text), confidence = textcat_confidence(text)
            WHERE label IS NULL"""
        )
    for label, rows in connection.execute("SELECT label, count(*) FROM inbox GROUP BY label"):
        print(rows, label or "(unsure)")
