/* Encodes, decodes and resizes images with the stb headers, and prints a digest of each step. */
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#include "stb_image.h"
#include "stb_image_resize.h"
#include "stb_image_write.h"

static unsigned char file[1 << 20];
static int file_size;

static void append(void *context, void *data, int size) {
  (void)context;
  memcpy(file + file_size, data, (size_t)size);
  file_size += size;
}

static void show(const char *what, const void *data, size_t size) {
  unsigned h = 2166136261u;
  if (!data) {
    printf("%s failed: %s\n", what, stbi_failure_reason());
    exit(1);
  }
  for (size_t i = 0; i < size; i++)
    h = (h ^ ((const unsigned char *)data)[i]) * 16777619u;
  printf("%s %zu %08x\n", what, size, h);
}

static void decode(const char *format) {
  show(format, file, (size_t)file_size);
  for (int wanted = 1; wanted <= 4; wanted++) {
    int w, h, n;
    stbi_set_flip_vertically_on_load(wanted == 2);
    void *pixels = stbi_load_from_memory(file, file_size, &w, &h, &n, wanted);
    show("8 bits", pixels, (size_t)(w * h * wanted));
    free(pixels);
    pixels = stbi_load_16_from_memory(file, file_size, &w, &h, &n, wanted);
    show("16 bits", pixels, (size_t)(w * h * wanted) * 2);
    free(pixels);
    pixels = stbi_loadf_from_memory(file, file_size, &w, &h, &n, wanted);
    show("floats", pixels, (size_t)(w * h * wanted) * sizeof(float));
    free(pixels);
  }
  file_size = 0;
}

static void resize(const unsigned char *pixels, const float *reals, int w, int h, int n) {
  static unsigned char out[100 * 100 * 4];
  static float real_out[100 * 100 * 4];
  for (int filter = STBIR_FILTER_BOX; filter <= STBIR_FILTER_MITCHELL; filter++) {
    const int to_w = filter % 2 ? w * 2 + 1 : w / 2 + 1, to_h = filter < 3 ? h + 9 : h / 3 + 1;
    const stbir_edge edge = (stbir_edge)(1 + filter % 4);
    const int alpha = n == 4 ? 3 : STBIR_ALPHA_CHANNEL_NONE;
    stbir_resize_uint8_generic(pixels, w, h, 0, out, to_w, to_h, 0, n, alpha, 0, edge,
                               (stbir_filter)filter, (stbir_colorspace)(filter % 2), NULL);
    show("resized", out, (size_t)(to_w * to_h * n));
    stbir_resize_float_generic(reals, w, h, 0, real_out, to_w, to_h, 0, n, alpha, 0, edge,
                               (stbir_filter)filter, STBIR_COLORSPACE_LINEAR, NULL);
    show("resized floats", real_out, (size_t)(to_w * to_h * n) * sizeof(float));
  }
}

int main(void) {
  static unsigned char pixels[48 * 48 * 4];
  static float reals[48 * 48 * 4];
  static const int sizes[][2] = {{1, 1}, {7, 5}, {18, 11}, {33, 20}, {40, 47}};
  unsigned seed = 1;
  for (int size = 0; size < 5; size++)
    for (int n = 1; n <= 4; n++) {
      const int w = sizes[size][0], h = sizes[size][1];
      for (int i = 0; i < w * h * n; i++) {
        seed = seed * 1664525u + 1013904223u;
        pixels[i] = (unsigned char)(i / (6 * n) % 3 ? i / (6 * n) * 5 : (int)(seed >> 24));
        reals[i] = (float)pixels[i] / 200.0f;
      }
      stbi_write_force_png_filter = (size + n) % 6 - 1;
      stbi_write_png_to_func(append, NULL, w, h, n, pixels, 0);
      decode("png");
      stbi_write_bmp_to_func(append, NULL, w, h, n, pixels);
      decode("bmp");
      stbi_write_tga_with_rle = size % 2;
      stbi_write_tga_to_func(append, NULL, w, h, n, pixels);
      decode("tga");
      stbi_write_jpg_to_func(append, NULL, w, h, n, pixels, size % 2 ? 95 : 60);
      decode("jpg");
      stbi_write_hdr_to_func(append, NULL, w, h, n, reals);
      decode("hdr");
      resize(pixels, reals, w, h, n);
    }
  return 0;
}
