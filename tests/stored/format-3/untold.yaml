reservoir: beta(2,8)
supply: 6
policy: [bound, empirical-gittins, ids, thompson(prior=fitted), two-target]
horizons: [10, 40]
