// Shared by the fragment shaders. Places are relative to the camera's target; colours are sRGB.

uniform vec3 eye;
uniform vec3 sun;
uniform vec3 horizon;
uniform mat4 to_shadow;
uniform highp sampler2DShadow shadow_map;

layout(location = 0) out vec4 pixel;

// 0 in shadow and 1 in the sun. Shadows fade out towards the edge of the map.
float sunlight(vec3 place) {
    vec3 at = (to_shadow * vec4(place, 1.0)).xyz;
    float lit = 0.0;
    for (int tap = 0; tap < SHADOW_TAPS; tap++) {
        float angle = 2.4 * float(tap);
        vec2 offset = vec2(cos(angle), sin(angle)) * sqrt((float(tap) + 0.5) / float(SHADOW_TAPS)) * SHADOW_BLUR;
        lit += texture(shadow_map, at * 0.5 + 0.5 + vec3(offset, 0.0));
    }
    return mix(lit / float(SHADOW_TAPS), 1.0, smoothstep(0.6, 1.0, max(dot(at.xy, at.xy), abs(at.z))));
}
