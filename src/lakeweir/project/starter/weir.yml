name: NAME
timezone: UTC    # for times that carry no offset
