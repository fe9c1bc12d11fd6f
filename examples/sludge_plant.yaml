# The BSM1 activated-sludge plant: five ASM1 reactors and a ten-layer Takacs settler, which pass 13 components
# to each other in streams; 145 states. It rests at its published steady state.
# Flows are in m3/d, concentrations in g/m3, and rates per day.
duration: 1h
sets:
  comp: [SI, SS, XI, XS, XBH, XBA, XP, SO, SNO, SNH, SND, XND, SALK]
  process: [aerobic_growth, anoxic_growth, nitrification, decay_H, decay_A, ammonification, hydrolysis, hydrolysis_N]
parameters:
  Qr: 18446
  Qw: 385
  influent: {over: comp, value: [30, 69.5, 51.2, 202.32, 28.17, 0, 0, 0, 0, 31.56, 6.95, 10.59, 7]}
  solid: {over: comp, value: {XI: 1, XS: 1, XBH: 1, XBA: 1, XP: 1, else: 0}}
  muH: 4
  KS: 10
  KOH: 0.2
  KNO: 0.5
  bH: 0.3
  muA: 0.5
  KNH: 1
  KOA: 0.4
  bA: 0.05
  etag: 0.8
  ka: 0.05
  kh: 3
  KX: 0.1
  etah: 0.8
  YH: 0.67
  YA: 0.24
  fP: 0.08
  iXB: 0.08
  iXP: 0.06
  nu:   # the Petersen matrix
    over: [process, comp]
    value:
      aerobic_growth: {SS: -1 / YH, XBH: 1, SO: -(1 - YH) / YH, SNH: -iXB, SALK: -iXB / 14, else: 0}
      anoxic_growth:
        {SS: -1 / YH, XBH: 1, SNO: -(1 - YH) / (2.86 * YH), SNH: -iXB, SALK: (1 - YH) / (14 * 2.86 * YH) - iXB / 14, else: 0}
      nitrification: {XBA: 1, SO: -(4.57 - YA) / YA, SNO: 1 / YA, SNH: -iXB - 1 / YA, SALK: -iXB / 14 - 1 / (7 * YA), else: 0}
      decay_H: {XS: 1 - fP, XBH: -1, XP: fP, XND: iXB - fP * iXP, else: 0}
      decay_A: {XS: 1 - fP, XBA: -1, XP: fP, XND: iXB - fP * iXP, else: 0}
      ammonification: {SNH: 1, SND: -1, SALK: 1 / 14, else: 0}
      hydrolysis: {SS: 1, XS: -1, else: 0}
      hydrolysis_N: {SND: 1, XND: -1, else: 0}
functions:
  monod(x, K): x / (K + x)

templates:
  mixer:
    ports:
      feed: 18446
      recycle: 55338
      recycled: {over: comp}
      returned: {over: comp}
    equations:
      Q: feed + recycle + Qr
      C: {over: comp, value: feed / Q * influent + recycle / Q * recycled + Qr / Q * returned}

  reactor:
    parameters: {V: 1333}
    ports: {Q: 0, inlet: {over: comp}, kla: 0}
    equations:
      aerobic: monod(C[SO], KOH)
      anoxic: KOH / (KOH + C[SO]) * monod(C[SNO], KNO)
      growth: muH * monod(C[SS], KS) * C[XBH]
      rho:
        over: process
        value:
          aerobic_growth: growth * aerobic
          anoxic_growth: growth * anoxic * etag
          nitrification: muA * monod(C[SNH], KNH) * monod(C[SO], KOA) * C[XBA]
          decay_H: bH * C[XBH]
          decay_A: bA * C[XBA]
          ammonification: ka * C[SND] * C[XBH]
          hydrolysis: kh * monod(C[XS] / C[XBH], KX) * (aerobic + etah * anoxic) * C[XBH]
          hydrolysis_N: rho[hydrolysis] * C[XND] / C[XS]
    continuous:
      C:
        over: comp
        guess: [30, 5, 1000, 100, 2000, 100, 400, 1, 5, 5, 1, 5, 5]
        rate: (Q / V * (inlet - C) + sum(nu[*][comp] * rho[*]) + if(comp == SO, kla * (8 - C), 0)) / 1d

  settler:   # Layer 0 is the top, and the feed enters layer 4. Solids settle as one component.
    sets:
      layer: 10
      carried: [TSS, SI, SS, SO, SNO, SNH, SND, SALK]
    parameters:
      A: 1500
      h: 0.4
      v0max: 250
      v0: 474
      rh: 0.000576
      rp: 0.00286
      fns: 0.00228
      Xt: 3000
      blanket: {over: layer, value: [10, 20, 40, 70, 200, 300, 350, 350, 2000, 4000]}
      dissolved: {over: carried, value: {SI: 30, SNO: 10, SNH: 2, SALK: 4, else: 1}}
    ports: {Q: 0, inlet: {over: comp}}
    functions:
      speed(excess): clip(v0 * (exp(-rh * excess) - exp(-rp * excess)), 0, v0max)
    equations:
      fed: {over: carried, value: "if(carried == TSS, 0.75 * sum(solid[*] * inlet[*]), inlet[carried])"}
      renewal: {over: layer, value: "if(layer < 4, Q - Qr - Qw, if(layer == 4, Q, Qr + Qw)) / (A * h * 1d)"}
      free: {over: layer, value: "Z[layer][TSS] * speed(Z[layer][TSS] - fns * fed[TSS])"}
      flux:   # out of the bottom of each layer
        over: layer
        value: if(layer == 9, 0, if(layer < 4 and Z[layer + 1][TSS] <= Xt, free, min(free, free[layer + 1])))
      underflow:
        over: comp
        value: if(solid or comp == XND, Z[9][TSS] / fed[TSS] * inlet, Z[9][comp])
    continuous:
      Z:
        over: [layer, carried]
        guess: if(carried == TSS, blanket, dissolved)
        rate: >-
          renewal * (if(layer < 4, Z[layer + 1][carried], if(layer == 4, fed, Z[layer - 1][carried])) - Z)
          + if(carried == TSS, if(layer > 0, flux[layer - 1], 0) - flux, 0) / (h * 1d)

units:
  - {id: mix, template: mixer, inputs: {recycled: R5.C, returned: clarifier.underflow}}
  - {id: R1, template: reactor, V: 1000, inputs: {Q: mix.Q, inlet: mix.C, kla: 0}}
  - {id: R2, template: reactor, V: 1000, inputs: {Q: mix.Q, inlet: R1.C, kla: 0}}
  - {id: R3, template: reactor, inputs: {Q: mix.Q, inlet: R2.C, kla: 240}}
  - {id: R4, template: reactor, inputs: {Q: mix.Q, inlet: R3.C, kla: 240}}
  - {id: R5, template: reactor, kla: 84, inputs: {Q: mix.Q, inlet: R4.C}}
  - {id: clarifier, template: settler, inputs: {Q: mix.feed + Qr, inlet: R5.C}}
output:
  every: 15min
  signals: ["R5.C[SO]", "R5.C[SNO]", "R5.C[SNH]", "clarifier.Z[0][TSS]", "clarifier.Z[9][TSS]"]
