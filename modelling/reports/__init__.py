"""From an analysis to its fits, drafts and result tables. Pages, the workbook and the script all come here."""
