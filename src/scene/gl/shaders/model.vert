uniform mat4 view_projection;
uniform vec3 eye;
// A shift on the screen, and away from the eye.
uniform vec3 nudge;

in vec3 position;
in vec3 normal;
in vec3 surface;
in uvec4 colour;
// For each instance: the rows of its transform; then its opacity, and whether it is ethereal and selected.
in vec4 row_x;
in vec4 row_y;
in vec4 row_z;
in vec4 look;

out vec3 place;
out vec3 facing;
out vec3 uv_glow;
out vec4 tint;
flat out vec2 marks;

// Layers and see-through models are drawn over their own depth.
invariant gl_Position;

void main() {
    mat3x4 rows = mat3x4(row_x, row_y, row_z);
    place = vec4(position, 1.0) * rows;
    facing = vec4(normal, 0.0) * rows;
    uv_glow = surface;
    tint = vec4(colour) / 255.0 * vec4(1.0, 1.0, 1.0, look.x);
    marks = look.yz;
    gl_Position = view_projection * vec4(place + normalize(place - eye) * nudge.z, 1.0);
    gl_Position.xy += nudge.xy * gl_Position.w;
}
