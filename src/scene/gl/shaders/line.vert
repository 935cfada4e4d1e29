// Each instance is a line, widened on the screen into a strip.

uniform mat4 view_projection;
uniform vec2 size;
uniform float pixels_per_point;

// Which end, and which side.
in vec2 corner;
in vec3 start;
in vec3 end;
in vec4 colour;

out vec4 tint;

// Moves an end that is behind the eye along the line, until it is in front.
vec4 in_front(vec4 point, vec4 other) {
    const float NEAR = 0.01;
    return point.w < NEAR && other.w > NEAR ? mix(point, other, (NEAR - point.w) / (other.w - point.w)) : point;
}

void main() {
    vec4 from = view_projection * vec4(start, 1.0);
    vec4 to = view_projection * vec4(end, 1.0);
    vec4 a = in_front(from, to);
    vec4 b = in_front(to, from);
    vec2 along = normalize((b.xy / b.w - a.xy / a.w) * size + 1e-6);
    gl_Position = mix(a, b, corner.x);
    gl_Position.xy += vec2(-along.y, along.x) * corner.y * 1.8 * pixels_per_point / size * gl_Position.w;
    tint = colour;
}
