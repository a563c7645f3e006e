"""What terms does a text become?"""
