"""The screens. Each lays out its widgets, and says what is selected."""
