"""Chats that editors and their terminal agents keep as state: documents, key-value rows and blobs."""
