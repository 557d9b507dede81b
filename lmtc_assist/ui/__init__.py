"""The Streamlit front: the server, and the parts that `pages/` lays out."""
