/* Layers of equal area under a density. Layer i spans x below edge[i], between height[i] and
 * height[i + 1]; layer 0 is the base, stretched to have the area of the tail as well. */
#include "core/math.h"
#include <orrery/random.h>

orr_ziggurat orr_exponential_ziggurat, orr_normal_ziggurat;

static double exponential_density(double x) {
    return orr_exp(-x);
}

static double exponential_inverse(double height) {
    return -orr_log(height);
}

static double normal_density(double x) {
    return orr_exp(-0.5 * x * x);
}

static double normal_inverse(double height) {
    return sqrt(-2 * orr_log(height));
}

static void stack_layers(orr_ziggurat *ziggurat, double tail, double area, double (*density)(double),
                         double (*inverse)(double)) {
    ziggurat->edge[1] = tail;
    ziggurat->height[1] = density(tail);
    ziggurat->edge[0] = area / ziggurat->height[1];
    for (unsigned i = 2; i < ORR_ZIGGURAT_LAYERS; i++) {
        ziggurat->height[i] = ziggurat->height[i - 1] + area / ziggurat->edge[i - 1];
        ziggurat->edge[i] = inverse(ziggurat->height[i]);
    }
    ziggurat->height[ORR_ZIGGURAT_LAYERS] = 1;
}

/* The tables are constant once loaded. The priority puts this before a host's own constructors. */
__attribute__((constructor(101))) static void build_ziggurats(void) {
    stack_layers(&orr_exponential_ziggurat, 7.69711747013104972, 3.949659822581557e-3, exponential_density,
                 exponential_inverse);
    stack_layers(&orr_normal_ziggurat, 3.6541528853610088, 4.928673233974658e-3, normal_density,
                 normal_inverse);
}

static double height_within(const orr_ziggurat *ziggurat, unsigned layer, orr_stream *stream) {
    return orr_draw_uniform(stream, ziggurat->height[layer], ziggurat->height[layer + 1]);
}

double orr_exponential_afresh(orr_stream *stream) {
    const orr_ziggurat *ziggurat = &orr_exponential_ziggurat;
    unsigned layer = orr_exponential_foresee(stream);
    double x = stream->ahead;
    orr_stream_bits(stream);
    if (x < ziggurat->edge[layer + 1])
        return x;
    if (layer == 0)
        return ziggurat->edge[1] + orr_exponential_afresh(stream);
    /* The density is convex, so it lies between its tangent and its chord, which decide nearly always. */
    const double *edge = &ziggurat->edge[layer], *height = &ziggurat->height[layer];
    double y = height_within(ziggurat, layer, stream), inset = edge[0] - x;
    bool under_chord = (y - height[0]) * (edge[0] - edge[1]) < inset * (height[1] - height[0]);
    bool under = under_chord && (y < height[0] * (1 + inset) || y < exponential_density(x));
    return under ? x : orr_exponential_afresh(stream);
}

double orr_normal_overhang(orr_stream *stream, unsigned layer, double x) {
    if (layer > 0)
        return height_within(&orr_normal_ziggurat, layer, stream) < normal_density(x)
                   ? x
                   : orr_stream_normal(stream);
    double tail = orr_normal_ziggurat.edge[1];
    for (;;) {
        double excess = orr_stream_exponential(stream) / tail;
        if (2 * orr_stream_exponential(stream) > excess * excess)
            return copysign(tail + excess, x);
    }
}
