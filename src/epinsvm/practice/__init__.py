"""One model for a user's own table: `epinsvm fit`, `epinsvm predict` and the file between them."""
