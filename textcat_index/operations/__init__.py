"""What does each verb of the index do?"""
