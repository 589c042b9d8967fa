/* What generated drivers and probes call. It stands before the user's text, so it is valid in
   every C and C++ standard and includes nothing. */
#ifdef __cplusplus
extern "C" {
#endif

/* A driver walks its arguments twice: to make them, and after the call to observe them. */
extern int lw_making;
/* The subscripts of the place being walked. They stand for the "[]" in its name. */
extern long lw_index[];

/* Kind is 's'igned, 'u'nsigned or 'f'loating; in capitals, the input gives the first value.
   Values stay below a Limit that is not zero. */
void lw_scalar(int Site, const char *Name, int Depth, void *At, int Size, int Kind, long Limit);
/* The same for a long row, quickly. Only the elements that have changed are observed. */
void lw_row(int Site, const char *Name, int Depth, void *At, int Size, int Kind, long Limit,
            long Count);
long lw_number(int Site, const char *Name);
void lw_size(const char *Name, long Size);
void lw_location(const char *Name, const void *Pointer);

/* How a block gets its length. */
enum { LW_LEARNT, LW_GIVEN, LW_SINGLE, LW_FIXED };
void *lw_block(int Site, long Size, int Sizing);
void lw_store(void *Holder, const void *Pointer);
/* The subscripts of Pointer that are in bounds are [lw_first, lw_last). */
long lw_first(int Site, const void *Pointer, long Size);
long lw_last(int Site, const void *Pointer, long Size);
void lw_global(int Site, const void *At, long Size);
/* Between these two, heap allocations become blocks of the site. */
void lw_claim(int Site, long Size, int Sizing);
void lw_unclaim(void);

void lw_begin(void);
void lw_end(void);
void lw_text(const char *Name, const char *Text);
/* A stand-in for a function observes its arguments, then makes its result from them. */
void lw_enter(const char *Name, int Pure);
void lw_leave(void *Result, int Size, int Kind, long Limit);

/* The mark shows in the program's file if the piece was compiled. */
int lw_hit(int Piece, const char *Mark);
int lw_assume(int Holds);
int lw_count_trips(int Loop, long Multiple);
int lw_trip(int Loop);

#ifdef __cplusplus
}
#define LW_PROBE(call) (!__builtin_is_constant_evaluated() && (call))
#else
#define LW_PROBE(call) (call)
#endif
#define LW_HIT(piece) LW_PROBE(lw_hit(piece, "lw-piece:" #piece ";"))
#define LW_TICK LW_PROBE(lw_hit(0, ""))
