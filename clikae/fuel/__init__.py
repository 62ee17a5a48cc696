"""How much quota each tank has, and which tank should take over from a dry one."""
