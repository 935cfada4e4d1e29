uniform float opacity;
in vec4 tint;

void main() {
    pixel = vec4(tint.rgb, tint.a * opacity);
}
