#include "chart/backend/driver.h"

#include "base/alloc.h"
#include "chart/backend/surface.h"

#include <math.h>
#include <plplot.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#define DRIVER_NAME "extcairo"

enum { MOST_DRIVERS = 200, COMPLAINT_SIZE = 200 };

/* These are global because PLplot's handlers take no context. */
static char complaint[COMPLAINT_SIZE]; /* PLplot's last; empty if it has had none */
static bool starting;
static jmp_buf failed_start; /* valid while `starting` */

/* PLplot calls this when it gives up one operation. */
static void on_complaint(const char *message)
{
    snprintf(complaint, sizeof complaint, "%s", message);
}

/* PLplot calls this when it gives up altogether, and would exit if it returned. */
static int on_exit_request(const char *message)
{
    on_complaint(message);
    if (starting)
        longjmp(failed_start, 1);
    /* Once it has started, PLplot gives up only for want of memory. */
    alloc_fail();
}

/* If told to use a driver that it lacks, PLplot would ask for another on standard input. */
static bool is_installed(void)
{
    const char *titles[MOST_DRIVERS];
    const char *names[MOST_DRIVERS];
    const char **title_list = titles;
    const char **name_list = names;
    int count = MOST_DRIVERS;
    plgDevs(&title_list, &name_list, &count);
    for (int i = 0; i < count; i++) {
        if (strcmp(names[i], DRIVER_NAME) == 0)
            return true;
    }
    return false;
}

/* Returns false also when PLplot asks to exit in the midst of it. */
static bool try_to_start(cairo_t *cairo, struct box bounds)
{
    if (setjmp(failed_start) != 0)
        return false;
    if (!is_installed())
        return false;

    PLINT width = (PLINT)lround(bounds.right * SURFACE_UNITS_PER_POINT);
    PLINT height = (PLINT)lround(bounds.bottom * SURFACE_UNITS_PER_POINT);
    plsdev(DRIVER_NAME);
    plspage(0, 0, width, height, 0, 0);
    plinit();
    pl_cmd(PLESC_DEVINIT, cairo);

    /* One viewport over the whole picture, with y growing downwards. */
    pladv(0);
    plvpor(0, 1, 0, 1);
    plwind(0, bounds.right, bounds.bottom, 0);
    return true;
}

bool driver_start(cairo_t *cairo, struct box bounds, struct error *error)
{
    complaint[0] = '\0';
    plsabort(on_complaint);
    plsexit(on_exit_request);

    starting = true;
    bool started = try_to_start(cairo, bounds);
    starting = false;
    if (started)
        return true;

    if (complaint[0] != '\0')
        error_set(error, "cannot start PLplot's " DRIVER_NAME " driver: %s", complaint);
    else
        error_set(error, "cannot start PLplot's " DRIVER_NAME " driver");
    error_advise(error, "install it (on Debian and Ubuntu: plplot-driver-cairo)");
    return false;
}

static bool refuse_drawing(const char *cause, struct error *error)
{
    error_set(error, "cannot draw the picture: %s", cause);
    error_advise(error, "try another --size");
    return false;
}

bool driver_stop(cairo_t *cairo, struct error *error)
{
    plend1();
    if (complaint[0] != '\0')
        return refuse_drawing(complaint, error);
    cairo_status_t status = cairo_status(cairo);
    if (status != CAIRO_STATUS_SUCCESS)
        return refuse_drawing(cairo_status_to_string(status), error);
    return true;
}
