"""How is it kept in SQLite?"""
