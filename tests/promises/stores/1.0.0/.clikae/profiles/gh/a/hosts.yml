oauth_token: MARKERTOKEN-gh-a
