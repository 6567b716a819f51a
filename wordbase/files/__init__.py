"""Files and storage: opening what users name, atomic writes, and our saved folders."""
