"""One function for each thing that a user can do, with its rules and its JSON result.

A change that needs the user's agreement is first proposed, and then applied. Applying refuses
without the consents that the proposal lists, and checks again under the store's lock.
"""
