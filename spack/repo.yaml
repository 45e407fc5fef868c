repo:
  namespace: theca
