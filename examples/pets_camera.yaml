# View 1 of PETS 2009 (University of Reading), the camera that filmed OpenCV's vtest.avi.
image_width: 768
image_height: 576
camera_matrix:
  data: [1185, 0, 324.221, 0, 1194.61, 282.567, 0, 0, 1]
distortion_model: plumb_bob
distortion_coefficients:
  data: [-0.157025, 0.0629879, 0, 0, 0]
