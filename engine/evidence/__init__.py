"""The stored copies of posts, each post's history, and what they prove about edits."""
