"""The bots that Handrail is compared with. They import nothing of Handrail's."""
