# refuse: itself inspect rework
processes:
  inspect: {start: 0, steps: [wait: 1, call: rework]}
  rework: {steps: [call: inspect]}
