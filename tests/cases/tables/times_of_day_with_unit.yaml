# refuse: x_unit
duration: 1d
tables: {curve: {rows: [["06:00", 1], ["08:00", 2]], x_unit: 1h}}
