uniform sampler2D image;
// The height of the floor and of the ceiling, and how far from the target the ceiling is removed.
uniform vec3 cut;
// The distances between which things fade into the horizon.
uniform vec2 fog;
uniform float shadow_texel;
uniform float pixels_per_point;

in vec3 place;
in vec3 facing;
in vec3 uv_glow;
in vec4 tint;
flat in vec2 marks;

const vec3 ETHEREAL = vec3(0.25, 0.85, 1.0);

bool is_cut_away() {
    if (place.z > cut.y && dot(place.xy, place.xy) < cut.z * cut.z) return true;
    // A cone from the eye, which stops short of the target and spares the floor.
    float range = length(eye);
    float before_target = dot(place, eye) / range;
    float off_axis = length(place - eye * before_target / range);
    return place.z > cut.x + 0.4 && before_target > 1.5 && off_axis < 0.3 * (range - before_target) + 0.3;
}

void main() {
    vec4 colour = tint;
#ifdef TEXTURED
    // Textures are stored bottom row first.
    vec4 texel = texture(image, vec2(uv_glow.x, 1.0 - uv_glow.y));
    colour.rgb *= texel.rgb;
#ifdef CUTOUT
    if (texel.a < 0.5) discard;
#endif
#ifdef BLENDED
    colour.a *= texel.a;
#endif
#endif
#ifdef CUT_AWAY
    if (is_cut_away()) discard;
#endif

#ifndef UNLIT
    vec3 normal = normalize(facing);
    vec3 to_eye = normalize(eye - place);
    float head_on = max(dot(normal, to_eye), 0.0);
    float key = max(dot(normal, sun), 0.0) * sunlight(place + normal * shadow_texel);
    vec3 ambient = mix(vec3(0.2, 0.18, 0.17), vec3(0.4, 0.44, 0.53), normal.z * 0.5 + 0.5);
    vec3 light = ambient + vec3(0.78, 0.7, 0.55) * key + vec3(0.24) * head_on;
    colour.rgb *= sqrt(mix(light, vec3(1.0), uv_glow.z));

    float rim = (1.0 - head_on) * (1.0 - head_on);
    colour.rgb += marks.y * (0.03 + 0.14 * rim) * vec3(1.0, 0.85, 0.5);
#ifdef GHOST
    float slant = (gl_FragCoord.x + gl_FragCoord.y) / (12.0 * pixels_per_point);
    float hatch = smoothstep(0.36, 0.46, abs(fract(slant) - 0.5));
    vec3 ghostly = mix(colour.rgb + vec3(0.02, 0.04, 0.08), ETHEREAL, 0.55 * hatch + 0.15 * rim);
    colour = mix(colour, vec4(ghostly, colour.a * 0.9), marks.x);
#endif
    colour.rgb = mix(colour.rgb, horizon, smoothstep(fog.x, fog.y, length(place.xy)));
#endif
#ifdef OUTLINE
    colour.rgb = ETHEREAL;
#endif
    pixel = colour;
}
