// The sky, and a floor ruled every metre and every 8 metres.

uniform vec3 right;
uniform vec3 up;
uniform vec3 forward;
uniform vec3 zenith;
uniform vec3 ground;
uniform vec4 rule;
// The target's place within its 8-metre square, and the floor's height.
uniform vec3 grid;
// How far from the target the floor is seen.
uniform float reach;
in vec2 screen;

float ruled(vec2 place, vec2 per_pixel) {
    vec2 pixels_away = abs(fract(place + 0.5) - 0.5) / per_pixel;
    vec2 line = clamp(1.1 - pixels_away, 0.0, 1.0) * clamp(1.0 - per_pixel * 5.0, 0.0, 1.0);
    return max(line.x, line.y);
}

void main() {
    vec3 ray = normalize(forward + right * screen.x + up * screen.y);
    vec3 colour = mix(horizon, zenith, smoothstep(0.0, 0.4, ray.z));
#ifdef GRID
    float along = (grid.z - eye.z) / ray.z;
    vec3 place = eye + ray * clamp(along, 0.0, 1e4);
    vec2 per_pixel = fwidth(place.xy) + 1e-6;
    float away = dot(place.xy, place.xy) / (reach * reach);
    float near = along > 0.0 ? 1.0 / (1.0 + away) : 0.0;
    vec2 square = place.xy + grid.xy;
    float line = max(0.5 * near * ruled(square, per_pixel), ruled(square / 8.0, per_pixel / 8.0));
    vec3 floor_colour = mix(ground, rule.rgb, line * rule.a) * mix(vec3(0.62, 0.65, 0.74), vec3(1.0), sunlight(place));
    colour = mix(colour, floor_colour, near);
#endif
    pixel = vec4(colour, 1.0);
}
