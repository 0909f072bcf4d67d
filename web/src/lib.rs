//! What the page and its worker share, and the state of the page as plain data.
